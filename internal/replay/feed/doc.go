// Package feed lists past events from a provider's API, one page per call, and presents each as the request that its
// webhook would have been. It owns each provider's paging, rate limits and history.
//
// It keeps no state and never waits: a cursor is text that any process can carry on from, and an error says whether
// and when to try again. It knows nothing of the database.
package feed
