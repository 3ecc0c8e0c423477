package archive

import (
	"context"
	"fmt"
	"io/fs"
)

// Read fetches one item and checks it against its hashes.
func (a *Archive) Read(ctx context.Context, place Place) (Item, error) {
	if !fs.ValidPath(place.Object) || place.Offset < 0 || place.Length <= 0 || place.Length > largestItem {
		return Item{}, fmt.Errorf("%+v is not a place in an archive", place)
	}
	var item Item
	frame, err := a.store.get(ctx, place)
	if err == nil {
		item, err = unpack(frame)
	}
	if err != nil {
		return Item{}, fmt.Errorf("read %s from the archive %s: %w", place.Object, a, err)
	}
	return item, nil
}
