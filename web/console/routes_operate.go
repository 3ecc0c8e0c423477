package console

func operateRoutes() []Route {
	return []Route{}
}
