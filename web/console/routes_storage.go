package console

func storageRoutes() []Route {
	return []Route{}
}
