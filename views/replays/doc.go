// Package replays draws the pages for starting, previewing and following replays, and the cards for gaps. It renders
// what it is given and reads nothing.
package replays
