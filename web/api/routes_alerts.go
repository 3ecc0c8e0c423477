package api

func alertRoutes() []Route {
	return []Route{}
}
