package config

import (
	"net/url"
	"strings"
	"time"
)

func readRetention(t *table) Retention {
	r := Retention{Bodies: t.age("bodies", 90*day, time.Second), Archive: t.text("archive")}
	r.Payments = t.age("payments", max(400*day, r.Bodies), time.Second)
	if r.Payments < r.Bodies {
		t.warn("payments", "is shorter than bodies, so payment events are pruned before the others")
	}
	switch {
	case r.Archive == "":
	case !strings.Contains(r.Archive, "://"):
		r.Archive = t.locate(r.Archive)
	default:
		if u, err := url.Parse(r.Archive); err != nil || u.Scheme != "s3" || u.Host == "" {
			t.fault("archive", `should be a folder or "s3://bucket/prefix"`)
		}
	}
	return r
}
