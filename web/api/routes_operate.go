package api

func operateRoutes() []Route {
	return []Route{}
}
