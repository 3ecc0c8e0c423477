package main

import (
	"runtime"

	"github.com/hookledger/hookledger/cmd/hookledger/app"
)

type versionCommand struct{}

func (versionCommand) Run(g *Globals) error { //nolint:unparam // kong calls it.
	g.printf("hookledger %s (%s %s/%s)\n", app.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return nil
}
