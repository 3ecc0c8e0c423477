package ui

import (
	"context"
	"strings"

	"github.com/hookledger/hookledger/internal/staff"
)

type navGroup struct {
	heading string
	least   staff.Role
	links   []navLink
}

type navLink struct{ label, path, icon string }

func navigation() []navGroup {
	return []navGroup{
		{"", staff.Support, []navLink{
			{"Dashboard", "/", "layout-dashboard"},
			{"Events", "/events", "list"},
		}},
		{"Resolve", staff.Support, []navLink{
			{"Stuck", "/stuck", "hourglass"},
			{"Failures", "/failures", "circle-alert"},
			{"Conflicts", "/conflicts", "split"},
			{"Replays", "/replays", "rotate-ccw"},
		}},
		{"Investigate", staff.Support, []navLink{
			{"Disputes", "/disputes", "scale"},
			{"Compare", "/compare", "git-compare-arrows"},
		}},
		{"System", staff.Support, []navLink{
			{"Sources", "/sources", "webhook"},
			{"Destinations", "/destinations", "send"},
			{"Storage", "/storage", "database"},
		}},
		{"Admin", staff.Admin, []navLink{
			{"Staff", "/staff", "users"},
			{"Audit log", "/audit", "scroll-text"},
		}},
	}
}

func (l navLink) isCurrent(ctx context.Context) bool {
	path := ViewerOf(ctx).Path
	return path == l.path || strings.HasPrefix(path, l.path+"/")
}

func searched(ctx context.Context) string {
	if ViewerOf(ctx).Path != "/search" {
		return ""
	}
	return Param(ctx, "q")
}

// ZoneName is the viewer's time zone, for reading. Browsers report some zones under names that their cities have dropped.
func ZoneName(ctx context.Context) string {
	return strings.NewReplacer("_", " ", "Calcutta", "Kolkata", "Kiev", "Kyiv", "Katmandu", "Kathmandu", "Rangoon", "Yangon", "Saigon", "Ho Chi Minh").
		Replace(ViewerOf(ctx).Zone.String())
}
