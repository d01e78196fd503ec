package web

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"sync"
	"time"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/web/templates"
)

// switchZone moves the session, with all its tabs. What is staged belongs to one zone, so there must be none.
func (v *visit) switchZone() error {
	const patience = 10 * time.Second
	zone, err := strconv.Atoi(v.value("zone"))
	if err != nil {
		return refusal{http.StatusUnprocessableEntity, "choose a zone"}
	}
	if core.ID(zone) == v.site.Zone {
		return v.redirect("/")
	}
	if v.session.staged().Len() > 0 {
		v.tell(browse.Remark{
			Text: "These changes are for this zone. Apply or drop them before you switch.",
			Tone: core.Careful,
		})
		return v.redirect("/staged")
	}
	brief, stop := context.WithTimeout(v.ctx, patience)
	defer stop()
	cloud, site, err := v.server.connect(brief, v.session.credentials, core.ID(zone))
	if err != nil && !errors.Is(err, core.ErrUnauthenticated) {
		return refusal{http.StatusBadGateway, err.Error()}
	}
	if err != nil {
		return err
	}
	v.session.with(func(state *state) {
		state.cloud = cloud
		state.site = site
		clear(state.selected)
	})
	return v.redirect(v.wayBack("next", "/"))
}

// requireSameZone refuses a form that was shown before another tab switched: its ids would mean other objects.
func (v *visit) requireSameZone() error {
	if zone := v.value(templates.ZoneName); zone != "" && zone != v.site.Zone.String() {
		return refusal{
			http.StatusConflict, "that page was of another zone than the one that you are in now; open it again",
		}
	}
	return nil
}

// outages holds, for each zone whose last call got no answer, why.
type outages struct {
	mu sync.Mutex
	of map[core.ID]*templates.Outage
}

// note keeps track of whether a zone answers, from the outcome of a call.
func (o *outages) note(zone core.ID, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if err == nil {
		delete(o.of, zone)
	} else if errors.Is(err, core.ErrUnavailable) && o.of[zone] == nil {
		o.of[zone] = &templates.Outage{Since: time.Now(), Cause: sentence(err.Error())}
	}
}

// outage gives that of the visitor's zone, or nil.
func (v *visit) outage() *templates.Outage {
	o := &v.server.outages
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.of[v.site.Zone]
}

func (v *visit) noteContact(err error) { v.server.outages.note(v.site.Zone, err) }
