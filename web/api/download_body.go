package api

import "github.com/hookledger/hookledger/web/download"

func (s *API) downloadBody(c *request) error { return download.Body(c, s.Set, c.actor()) }
