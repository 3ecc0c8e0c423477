package console

func eventRoutes() []Route {
	return []Route{}
}
