package main

type pruneCommand struct{}
