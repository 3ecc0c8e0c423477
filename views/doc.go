// Package views holds the console's pages, one sub-package for each area, and ui, the parts that they are built from.
// They render what they are given: none of them reads the database or knows echo.
package views
