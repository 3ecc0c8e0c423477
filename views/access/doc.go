// Package access draws the pages by which staff get in, and those on which admins decide who may:
// sign-in, set-up, accounts, tokens and the audit log.
package access
