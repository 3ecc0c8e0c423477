package api

func eventRoutes() []Route {
	return []Route{}
}
