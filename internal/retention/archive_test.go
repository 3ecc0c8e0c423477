package retention

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func withArchive(t *testing.T) (*fixture, string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "archive")
	return newFixture(t, fmt.Sprintf("archive = %q", dir)), dir
}

func objects(dir string) int {
	found, _ := filepath.Glob(filepath.Join(dir, "*", "*.tar.zst"))
	return len(found)
}

func TestArchivedCopiesAreReadBackWithTheirHeaders(t *testing.T) {
	t.Parallel()
	f, dir := withArchive(t)
	at := f.oldMonth(200 * day)
	copies := []string{plain("evt_1"), plain("evt_1") + "\r\n"}
	id := f.store(at, copies[0])
	f.store(time.Time{}, copies[1])
	f.storeMany(at, 100)

	if dry := f.prune(Request{DryRun: true}); dry.Archived != 102 || objects(dir) != 0 {
		t.Errorf("dry run: %+v, with %d objects", dry, objects(dir))
	}
	if report := f.prune(Request{}); report.Archived != 102 || objects(dir) != 1 || f.count("bodies") != 0 {
		t.Errorf("report: %+v, with %d objects", report, objects(dir))
	}
	for _, want := range copies {
		hash := sha256.Sum256([]byte(want))
		body, err := f.ledger.Body(t.Context(), id, hash[:])
		if err != nil || string(body.Bytes) != want || !body.Archived || body.Header.Get("Content-Type") != "application/json" {
			t.Errorf("read back %+v, %v", body, err)
		}
	}
}

func TestNothingIsDeletedWhenTheArchiveCannotBeWritten(t *testing.T) {
	t.Parallel()
	f, dir := withArchive(t)
	f.check(os.WriteFile(dir, nil, 0o600))
	f.store(f.oldMonth(200*day), plain("evt_1"))
	f.exec("DROP TABLE " + monthOf(time.Now().AddDate(0, 6, 0)).table())

	if err := f.Upkeep(t.Context()); err == nil || !strings.Contains(err.Error(), dir) {
		t.Errorf("Upkeep = %v", err)
	}
	if f.count("bodies") != 1 || f.count("archived_bodies") != 0 {
		t.Error("the body left the database")
	}
	if !f.hasMonth(time.Now().AddDate(0, 6, 0)) {
		t.Error("the archive's fault stopped partition upkeep")
	}
	st, err := f.Storage(t.Context())
	if err != nil || !strings.Contains(st.Prunes[0].Error, "not a directory") {
		t.Errorf("staff are not told why: %+v, %v", st.Prunes, err)
	}
}

func TestADamagedBodyIsSparedAndReportedAndTheRestIsArchived(t *testing.T) {
	t.Parallel()
	f, _ := withArchive(t)
	at := f.oldMonth(200 * day)
	f.storeMany(at, batchEvents+2)
	f.store(time.Time{}, plain("evt_many_0")+" ") // A sound copy stays with the damaged one.
	for eventID, damage := range map[string]string{"evt_many_0": "body = 'rot'", "evt_many_1": "packed = substr(packed, 1, 9)"} {
		var (
			id   int64
			hash []byte
		)
		f.check(f.pool.QueryRow(t.Context(), "SELECT id, body_sha256 FROM hookledger.events WHERE event_id = $1", eventID).Scan(&id, &hash))
		f.exec("UPDATE hookledger.bodies SET "+damage+" WHERE event_id = $1 AND sha256 = $2", id, hash)
	}

	for range 2 {
		if report := f.prune(Request{}); report.Spared != (Spared{Damaged: 3}) || f.count("bodies") != 3 || f.count("archived_bodies") != batchEvents {
			t.Errorf("report: %+v, with %d bodies left", report, f.count("bodies"))
		}
	}
	if st, err := f.Storage(t.Context()); err != nil || st.Prunes[0].Spared.Damaged != 3 || st.Prunes[0].Error != "" {
		t.Errorf("staff are told %+v, %v", st.Prunes, err)
	}
}

func TestLargeBodiesAreArchivedAFewAtATime(t *testing.T) {
	t.Parallel()
	f, dir := withArchive(t)
	var ids []int64
	for i := range 5 {
		padding := strings.Repeat(rand.Text(), batchBytes/2/26)
		ids = append(ids, f.store(ago(100*day), stripeEvent(fmt.Sprint("evt_", i), "big", `{"padding":"`+padding+`"}`)))
	}
	if f.prune(Request{}); objects(dir) != 3 || f.count("bodies") != 0 {
		t.Errorf("five half-batches made %d objects", objects(dir))
	}
	for _, id := range ids {
		if !f.hasBody(id) {
			t.Errorf("event %d was lost", id)
		}
	}
}

func TestCopyThatArrivesWhileItsEventIsArchivedIsNotLost(t *testing.T) {
	t.Parallel()
	f, _ := withArchive(t)
	id := f.store(ago(100*day), plain("evt_1"))
	p := f.started()
	b, err := p.nextBatch(t.Context(), 0)
	f.check(err)
	f.store(time.Time{}, plain("evt_1")+" ")
	if err := p.removeBodies(t.Context(), b.bodies); !errors.Is(err, errMoved) || f.count(fmt.Sprint("bodies WHERE event_id = ", id)) != 2 {
		t.Errorf("removing a batch that has gained a copy: %v", err)
	}
}
