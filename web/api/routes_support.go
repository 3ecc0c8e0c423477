package api

func supportRoutes() []Route {
	return []Route{}
}
