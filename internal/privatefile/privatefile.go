// Package privatefile saves files that are their owner's alone.
package privatefile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"oneplan/internal/textfile"
)

// Write leaves a whole new file at path, or else whatever was there.
func Write(path string, data []byte) error {
	if err := replace(path, data); err != nil {
		// The user knows nothing of the draft that the error names.
		return fmt.Errorf("%s: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	return nil
}

// Append adds to the file at path, which gets the header if it is new or empty. All of it is on the disk when
// Append returns. It refuses a link, and makes a file that others could read its owner's alone.
func Append(path string, header, data []byte) error {
	if err := appendTo(path, header, data); err != nil {
		return fmt.Errorf("%s: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	return nil
}

func appendTo(path string, header, data []byte) error {
	// Without O_NONBLOCK, a pipe would be waited for.
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return errors.New("it is no plain file of yours")
	}
	old, err := io.ReadAll(file)
	switch {
	case err != nil:
		return err
	case len(old) == 0:
		data = slices.Concat(header, data)
	case !strings.HasPrefix(textfile.Decode(old), string(header)):
		return errors.New("it holds something else")
	case !bytes.HasSuffix(old, []byte("\n")):
		data = slices.Concat([]byte("\n"), data)
	}
	if err := file.Chmod(0o600); err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return cmp.Or(err, file.Sync(), folder.Sync(), folder.Close())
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
