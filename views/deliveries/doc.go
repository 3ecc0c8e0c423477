// Package deliveries draws the pages about unfinished work: stuck, failures and destinations. It reads nothing itself.
package deliveries
