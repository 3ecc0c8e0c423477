package download

import (
	"encoding/hex"
	"fmt"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/hookledger/hookledger/internal/audit"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/web/input"
	"github.com/hookledger/hookledger/web/services"
)

// Body answers with the body of the event in the path's :id: its first, or the copy that the parameter sha256 names.
func Body(c echo.Context, set *services.Set, by audit.Actor) error {
	id, err := input.ID("event", c.Param("id"))
	if err != nil {
		return err
	}
	hash, err := input.Hash("sha256", c.QueryParam("sha256"))
	if err != nil {
		return err
	}
	ctx := c.Request().Context()
	body, err := set.Ledger.Body(ctx, id, hash)
	if err != nil {
		return err
	}
	if err := audit.Record(ctx, set.Pool, Entry(by, "body.download", body)); err != nil {
		return err
	}
	header := c.Response().Header()
	header.Set(echo.HeaderContentDisposition, `attachment; filename="`+FileName(body)+`"`)
	header.Set(echo.HeaderContentSecurityPolicy, "default-src 'none'; sandbox")
	header.Set(echo.HeaderContentLength, strconv.Itoa(len(body.Bytes)))
	return c.Blob(http.StatusOK, echo.MIMEOctetStream, body.Bytes)
}

// Entry is the record that somebody has seen a body unmasked.
func Entry(by audit.Actor, action string, body ledger.Body) audit.Entry {
	return audit.Entry{
		Actor: by, Action: action, EventID: body.EventID,
		Target: fmt.Sprintf("event %d", body.EventID), Detail: "SHA-256 " + hex.EncodeToString(body.SHA256),
	}
}

// FileName holds nothing that a sender chose.
func FileName(body ledger.Body) string {
	return fmt.Sprintf("event-%d-%.4x.bin", body.EventID, body.SHA256)
}
