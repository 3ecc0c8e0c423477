package console

func replayRoutes() []Route {
	return []Route{}
}
