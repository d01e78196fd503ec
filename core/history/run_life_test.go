package history

import (
	"strings"
	"testing"
)

// Each row has a status, and the status after each move in the order of the heading. A dot is a move that it refuses.
const wantedLife = `
status      start   schedule open    end         pause  continue cancel    die         succeed   leave   fail
new         running waiting  .       .           .      .        .         .           .         .       .
waiting     .       .        running missed      .      .        cancelled missed      .         .       failed
running     .       .        .       out-of-time paused .        cancelled interrupted succeeded partial failed
paused      .       .        .       out-of-time .      running  cancelled interrupted succeeded partial failed
succeeded   .       .        .       .           .      .        .         .           .         .       .
partial     running waiting  .       .           .      .        .         .           .         .       .
failed      running waiting  .       .           .      .        .         .           .         .       .
cancelled   running waiting  .       .           .      .        .         .           .         .       .
interrupted running waiting  .       .           .      .        .         .           .         .       .
missed      running waiting  .       .           .      .        .         .           .         .       .
out-of-time running waiting  .       .           .      .        .         .           .         .       .`

func TestEveryMoveOfARun(t *testing.T) {
	moves := []Move{
		MoveStart, MoveSchedule, MoveOpenWindow, MoveEndWindow, MovePause, MoveContinue, MoveCancel, MoveDie,
		MoveSucceed, MoveLeaveOut, MoveFail,
	}
	rows := strings.Split(strings.TrimSpace(wantedLife), "\n")[1:]
	if len(rows) != len(runLife) {
		t.Errorf("the table has %d statuses, and a run has %d", len(rows), len(runLife))
	}
	for _, row := range rows {
		cells := strings.Fields(row)
		status := RunStatus(strings.TrimPrefix(cells[0], "new"))
		for i, move := range moves {
			got := "."
			if status.Allows(move) {
				got = string(status.After(move))
			}
			if want := cells[i+1]; got != want {
				t.Errorf("%s, then %s: got %s, want %s", cells[0], move, got, want)
			}
		}
	}
}

func TestOnlyARunWithAProcessIsLive(t *testing.T) {
	for status := range runLife {
		if want := status == RunWaiting || status == RunRunning || status == RunPaused; status.IsLive() != want {
			t.Errorf("%s: live is %t", status, !want)
		}
	}
}
