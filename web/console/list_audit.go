package console

import (
	"strconv"

	"github.com/hookledger/hookledger/internal/audit"
	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/views/access"
)

const auditPageSize = 50

func (s *Console) listAudit(c *request) (err error) {
	filter := audit.Filter{Actor: c.text("actor"), Action: c.text("action"), Target: c.text("target"), Limit: auditPageSize + 1}
	if cursor := c.text("cursor"); cursor != "" {
		if filter.Before, err = strconv.ParseInt(cursor, 10, 64); err != nil {
			return fault.Invalid("the cursor is not one that a page gave")
		}
	}
	var log access.AuditLog
	if log.Entries, err = audit.List(c.ctx(), s.Pool, filter); err != nil {
		return err
	}
	if len(log.Entries) > auditPageSize {
		log.Entries = log.Entries[:auditPageSize]
		log.NextCursor = strconv.FormatInt(log.Entries[auditPageSize-1].ID, 10)
	}
	if log.Actions, err = audit.Actions(c.ctx(), s.Pool); err != nil {
		return err
	}
	return c.render(access.Audit(log))
}
