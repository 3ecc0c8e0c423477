// Package audit keeps who did what, and why. A change is recorded by the function that makes it, in the same
// transaction, so that neither can exist without the other. It knows nothing of what the actions mean.
package audit
