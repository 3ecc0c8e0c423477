// Package evidence sends an evidence pack as a ZIP, so that the console and the API give the same one.
// It knows neither of them, nor who may ask.
package evidence
