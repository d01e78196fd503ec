// Package privatefile saves files that are their owner's alone.
package privatefile

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Write leaves a whole new file at path, or else whatever was there.
func Write(path string, data []byte) error {
	if err := replace(path, data); err != nil {
		// The user knows nothing of the draft that the error names.
		return fmt.Errorf("%s: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	return nil
}

func replace(path string, data []byte) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".oneplan-*")
	if err != nil {
		return err
	}
	_, err = draft.Write(data)
	err = cmp.Or(err, draft.Sync(), draft.Close())
	if err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		_ = os.Remove(draft.Name()) // the first error is the one to tell
	}
	return err
}
