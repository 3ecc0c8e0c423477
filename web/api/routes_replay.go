package api

func replayRoutes() []Route {
	return []Route{}
}
