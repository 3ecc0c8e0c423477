package input

import "net/url"

// Decided reads whether a list of conflicts is of those that staff have decided, rather than of the open ones.
func Decided(query url.Values) (bool, error) { return flag("decided", query.Get("decided")) }
