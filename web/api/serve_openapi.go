package api

import (
	"fmt"
	"net/http"

	"github.com/hookledger/hookledger/web/api/openapi"
)

func (s *API) serveOpenAPI(c *request) error {
	document, err := openapi.For(s.Settings.Load().Server.Prefix)
	if err != nil {
		return fmt.Errorf("reading the OpenAPI document: %w", err)
	}
	return c.JSON(http.StatusOK, document)
}
