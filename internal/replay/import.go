package replay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/audit"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/replay/records"
)

// maxRejections bounds the reasons kept with an import. All are counted.
const maxRejections = 100

// Import says how to read a file of events.
type Import struct {
	Source, FileName string
	// Tenant and Type stand in for what a webhook would have said outside its body.
	Tenant, Type string
	Rate         float64
	// DryRun only counts. Review leaves the import paused once the file is read, until somebody resumes it.
	DryRun, RecordOnly, Review bool
	Reason                     string
	// OnRejected, if set, is told why each record that is not an event was left out.
	OnRejected func(why string)
}

// Import reads a file into a new replay, which any process then carries out, and returns its id. Nothing reaches the
// ledger until the whole file has been read.
func (s *Service) Import(ctx context.Context, in Import, file io.Reader, actor audit.Actor) (int64, error) {
	settings := s.settings.Load()
	source, err := sourceNamed(settings, in.Source)
	if err != nil {
		return 0, err
	}
	request := Request{Kind: FromFile, Source: in.Source, Rate: in.Rate, DryRun: in.DryRun, RecordOnly: in.RecordOnly, Reason: in.Reason}
	if err := request.checkOptions(); err != nil {
		return 0, err
	}
	if err := s.completeImport(ctx, &in, source); err != nil {
		return 0, err
	}
	reader, err := records.NewReader(file, int(settings.Server.MaxBody), listKeys(source, in.Type))
	if err != nil {
		return 0, unreadableFile(err)
	}
	if request.From, err = db.New(s.pool).Now(ctx); err != nil {
		return 0, fmt.Errorf("starting an import: %w", err)
	}
	request.To = request.From
	params := request.params(actor)
	params.FileName, params.Lease = db.Text(in.FileName, maxName), settings.Server.Lease
	r, err := db.New(s.pool).InsertReplay(ctx, params)
	if err != nil {
		return 0, fmt.Errorf("starting an import: %w", err)
	}

	defer s.hint()
	w := s.newWorker(r, false)
	return r.ID, w.leased(ctx, func(ctx context.Context) error {
		err := w.read(ctx, in, source, reader, actor)
		if fault.CodeOf(err) == fault.CodeInvalid && w.row.Listed == 0 {
			// A wrong file leaves nothing behind, not even a line in the history.
			return errors.Join(err, db.New(s.pool).DeleteReplay(ctx, r.ID))
		} else if fault.CodeOf(err) == fault.CodeInvalid {
			return errors.Join(err, w.change(ctx, func(tx pgx.Tx, r *row) error { return w.fail(ctx, tx, r, err.Error()) }))
		}
		return err
	})
}

func (s *Service) completeImport(ctx context.Context, in *Import, source *config.Source) error {
	in.Tenant, in.Type = strings.TrimSpace(in.Tenant), strings.TrimSpace(in.Type)
	switch {
	case !plain(in.Tenant, maxName) || strings.ContainsAny(in.Tenant, "\r\n"):
		return fault.Invalid("the tenant should be one line of at most %d bytes", maxName)
	case !plain(in.Type, maxName) || strings.ContainsAny(in.Type, "\r\n"):
		return fault.Invalid("the type should be one line of at most %d bytes", maxName)
	case in.Tenant != "" && source.Provider == "paddle" && strings.HasSuffix(source.KeyRule, "tenant default"):
		return fault.Invalid("Paddle's events have no tenant, and giving one would make known events look new")
	case in.Tenant != "" || source.Provider != "shopify":
		return nil
	}
	// Under no shop, or the wrong one, records that webhooks have brought would look new.
	recent, err := db.New(s.pool).SummariseRecentWebhooks(ctx, source.Name)
	var shops []string
	for _, webhook := range recent {
		shops = append(shops, webhook.Tenant)
	}
	for _, shop := range shops {
		if in.Tenant = shop; shop != shops[0] {
			return fault.Invalid("this source receives from several shops (%s): give the tenant whose export this is", some(shops))
		}
	}
	return err
}

// read stages the file a batch at a time.
func (w *worker) read(ctx context.Context, in Import, source *config.Source, reader *records.Reader, actor audit.Actor) error {
	for last := false; !last; {
		events, rejections, err := nextBatch(in, source, reader)
		if last = errors.Is(err, io.EOF); err != nil && !last {
			return unreadableFile(err)
		}
		if err := w.recognise(ctx, events); err != nil {
			return err
		}
		err = w.change(ctx, func(tx pgx.Tx, r *row) error {
			if r.FinishedAt != nil {
				return fault.Conflict("the import was cancelled while its file was being read")
			}
			r.Rejected += int64(len(rejections))
			r.Rejections = append(r.Rejections, rejections[:min(len(rejections), maxRejections-len(r.Rejections))]...)
			if err := stage(ctx, tx, r, source, events); err != nil || !last {
				return err
			}
			return w.finishReading(ctx, tx, r, in, source, actor)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func nextBatch(in Import, source *config.Source, reader *records.Reader) (events []pulled, rejections []string, err error) {
	for size := 0; len(events)+len(rejections) < maxBatch && size < maxBatchBytes; {
		record, err := reader.Next()
		if err != nil {
			return events, rejections, err
		}
		var event pulled
		if record.Problem == "" {
			event, record.Problem = in.event(source, record.JSON)
		}
		if record.Problem == "" {
			events, size = append(events, event), size+len(event.Body)
			continue
		}
		why := db.Text(fmt.Sprintf("line %d %s", record.Line, record.Problem), 400)
		if rejections = append(rejections, why); in.OnRejected != nil {
			in.OnRejected(why)
		}
	}
	return events, rejections, nil
}

func (w *worker) finishReading(ctx context.Context, tx pgx.Tx, r *row, in Import, source *config.Source, actor audit.Actor) error {
	switch {
	case r.Listed == 0 && r.Rejected > 0:
		return fault.Invalid("the file holds no events: %s", r.Rejections[0])
	case r.Listed == 0:
		return fault.Invalid("the file holds no events: give JSON Lines, a JSON array or a saved page of the provider's list")
	}
	if err := w.finishListing(ctx, tx, r, source); err != nil || in.DryRun {
		return err
	}
	if in.Review && r.Waiting > 0 {
		r.State = string(Paused)
	}
	return audit.Record(ctx, tx, audit.Entry{
		Actor: actor, Action: "replay.import", Target: target(r.ID), Reason: in.Reason,
		Detail: fmt.Sprintf("%s into %s: %d new, %d known, %d rejected", r.FileName, r.Source, r.Waiting, r.Known, r.Rejected),
	})
}

func unreadableFile(cause error) error {
	return fault.Invalid("the file cannot be read, so nothing was imported: %v", cause)
}
