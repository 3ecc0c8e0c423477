package ui

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

type integer interface{ ~int | ~int32 | ~int64 }

// Count writes 4812 as "4,812".
func Count[N integer](n N) string { return humanize.Comma(int64(n)) }

// Plural writes "1 event" or "4,812 events".
func Plural[N integer](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return Count(n) + " " + many
}

// Bytes writes a size such as "2.1 KiB".
func Bytes[N integer](n N) string { return humanize.IBytes(uint64(max(n, 0))) }

// Percent writes part of whole, and never rounds something to nothing.
func Percent[N integer](part, whole N) string {
	if part == 0 || whole == 0 {
		return "0%"
	}
	share := 100 * float64(part) / float64(whole)
	if share < 0.1 {
		return "under 0.1%"
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", share), ".0") + "%"
}

// Duration writes a length of time as people say it: "120 ms", "40 s", "2 h 5 min".
func Duration(d time.Duration) string {
	const day = 24 * time.Hour
	switch d = d.Abs(); {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < 10*time.Second:
		return strings.TrimSuffix(fmt.Sprintf("%.1f", d.Seconds()), ".0") + " s"
	case d < time.Minute:
		return fmt.Sprintf("%d s", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	case d < 2*day:
		return strings.TrimSuffix(fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute), " 0 min")
	default:
		return fmt.Sprintf("%d days", d.Round(day)/day)
	}
}

// FormatTime writes a time in the viewer's zone, with its year when that is not this one.
func FormatTime(ctx context.Context, t time.Time) string {
	v := ViewerOf(ctx)
	if t = t.In(v.Zone); t.Year() != v.Now.In(v.Zone).Year() {
		return t.Format("2 Jan 2006, 15:04:05")
	}
	return t.Format("2 Jan, 15:04:05")
}

// FormatClock writes "14:05" for a time today, and the date too for any other.
func FormatClock(ctx context.Context, t time.Time) string {
	v := ViewerOf(ctx)
	if t = t.In(v.Zone); t.Format(time.DateOnly) == v.Now.In(v.Zone).Format(time.DateOnly) {
		return t.Format("15:04")
	}
	return strings.TrimSuffix(FormatTime(ctx, t), t.Format(":05"))
}

// FormatAgo writes "5 min ago" or "in 40 s".
func FormatAgo(ctx context.Context, t time.Time) string {
	switch since := ViewerOf(ctx).Now.Sub(t).Truncate(time.Second); {
	case since == 0:
		return "just now"
	case since < 0:
		return "in " + Duration(since)
	default:
		return Duration(since) + " ago"
	}
}

// FormatInput writes a time for a form field, in the zone in which it will be read back.
func FormatInput(ctx context.Context, t time.Time) string {
	return strings.TrimSuffix(t.In(ViewerOf(ctx).Zone).Format(time.DateTime), ":00")
}

// Capital makes a word or an error's message fit to start a line.
func Capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// Sentence makes an error's message a sentence. One that starts with a name or an address keeps its spelling.
func Sentence(text string) string {
	if word, _, _ := strings.Cut(text, " "); !strings.ContainsAny(word, "@_./:") {
		text = Capital(text)
	}
	if text == "" || strings.ContainsAny(text[len(text)-1:], ".?!") {
		return text
	}
	return text + "."
}

// Shorten cuts foreign text to a number of characters.
func Shorten(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit]) + "…"
}

func utc(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05.000 UTC") }
