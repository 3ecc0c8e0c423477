package console

func supportRoutes() []Route {
	return []Route{}
}
