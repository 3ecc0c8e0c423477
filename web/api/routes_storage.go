package api

func storageRoutes() []Route {
	return []Route{}
}
