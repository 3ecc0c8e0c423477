package console

func alertRoutes() []Route {
	return []Route{}
}
