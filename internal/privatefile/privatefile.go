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
	return Stream(path, func(to io.Writer) error {
		_, err := to.Write(data)
		return err
	})
}

// Stream is Write for what fill writes.
func Stream(path string, fill func(io.Writer) error) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".oneplan-*")
	if err != nil {
		return about(path, err)
	}
	err = cmp.Or(fill(draft), draft.Sync(), draft.Close())
	if err == nil {
		err = about(path, os.Rename(draft.Name(), path))
	}
	if err != nil {
		_ = os.Remove(draft.Name()) // the first error is the one to tell
	}
	return err
}

// about names path in an error, and not the draft, of which the user knows nothing.
func about(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", path, cmp.Or(errors.Unwrap(err), err))
}

// Append adds to the file at path, which gets the header if it is new or empty. All of it is on the disk when
// Append returns. It refuses a link, and makes a file that others could read its owner's alone.
func Append(path string, header, data []byte) error {
	return about(path, appendTo(path, header, data))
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
