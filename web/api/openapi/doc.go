// Package openapi holds the OpenAPI document. It knows no handler; its tests compare it with the real ones.
package openapi
