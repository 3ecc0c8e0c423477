// Package services names what the console and the API work with, so that both call the same functions.
// It builds none of them: the program's wiring does.
package services
