// Package openapi holds the OpenAPI document, as YAML files that are one text when joined in the order of their names.
// It knows no handler; its tests compare it with the real ones.
package openapi
