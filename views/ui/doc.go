// Package ui is the console's shell and the components that every page is built from, with the formats for times,
// numbers and addresses. It knows no page. A path given to it never has base_url's prefix: it adds that itself.
package ui
