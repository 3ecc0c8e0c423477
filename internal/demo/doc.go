// Package demo is a small business for Hookledger to serve: simulated Stripe, Shopify,
// Paddle and GitHub senders and APIs, an application that sometimes fails, and a week of
// history with something in it for each of the console's jobs.
//
// Only the providers and the application are simulated, all on loopback. Every event goes
// through the real claim and the real workers. It knows nothing of the web server but its address.
package demo
