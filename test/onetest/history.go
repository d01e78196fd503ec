package onetest

import (
	"context"
	"database/sql"
	"errors"
	"os"
)

// RestoreHistory makes a history file from a dump. The caller must import store, which brings the driver.
func RestoreHistory(dump, path string) error {
	statements, err := os.ReadFile(dump)
	if err != nil {
		return err
	}
	db, err := sql.Open("sqlite3", path)
	if err != nil {
		return err
	}
	_, err = db.ExecContext(context.Background(), string(statements))
	return errors.Join(err, db.Close())
}
