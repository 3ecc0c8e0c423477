// Package providerapi simulates the APIs from which Stripe, GitHub and Paddle list past events: their order,
// cursors, history, rate limits and error replies. The demo and the tests serve them on loopback.
//
// It knows nothing of Hookledger, and shares no code with the clients that are tested against it.
package providerapi
