PREFIX ?= /usr/local
DOCS = $(DESTDIR)$(PREFIX)/share/doc/oneplan

LINTER_VERSION := v2.15.0
LINTER := bin/golangci-lint-$(LINTER_VERSION)

AXE_VERSION := 4.14.1
AXE := bin/node_modules/axe-core/axe.min.js

# The scenarios mostly wait, so more of them run at once than there are cores.
PARALLEL := -parallel 8

.PHONY: build install dist demo demo-web generate picture test sweep accept accept-guests histories load bench lint

build:
	go build $(BUILDFLAGS) -o bin/ ./cmd/onetui ./cmd/oneweb

install: build
	install -D -t "$(DESTDIR)$(PREFIX)/bin" bin/onetui bin/oneweb
	go run ./tools/manual "$(DESTDIR)$(PREFIX)"
	install -Dm644 -t "$(DESTDIR)$(PREFIX)/lib/systemd/system" packaging/oneweb.service
	install -Dm644 -t "$(DESTDIR)$(PREFIX)/lib/systemd/user" packaging/oneplan-observe.service packaging/oneplan-observe.timer
	install -Dm644 -t "$(DOCS)" README.md CHANGELOG.md LICENSE
	cp -R docs examples "$(DOCS)"

dist:
	packaging/dist

# Without a terminal there is no UI to open, so it applies a spec instead.
demo: build
	@if test -t 0 -a -t 1; then bin/onetui --demo; else bin/onetui apply --demo --auto-approve examples/demo.hcl; fi

demo-web: build
	bin/oneweb --demo --watch examples/watched

generate:
	go tool templ fmt web/templates
	go tool templ generate -path web/templates
	go run ./tools/reference > docs/reference.md

picture:
	go run ./tools/picture docs

# go vet is in lint. SQLite takes a minute to optimise, which no test gets back.
GO_TEST := ONEPLAN_TEST_XMLRPC= CGO_CFLAGS=-O0 GOGC=300 go test -vet=off -timeout 45m $(PARALLEL)

test:
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null || command -v google-chrome >/dev/null || \
		echo "There is no Chromium, so the dashboard's browser tests are skipped."
	$(GO_TEST) -short -gcflags=all=-dwarf=false -p 3 ./...

sweep: $(AXE)
	$(GO_TEST) -gcflags=all=-dwarf=false -p 3 ./...
	$(GO_TEST) -race -short ./...
	$(GO_TEST) -race ./cmd/onetui -run '^(TestLoad|TestANightSurvivesTheLossOfOneOfTwoServers)$$'

# Without npm, the accessibility test is skipped.
$(AXE):
	if command -v npm >/dev/null; then npm install --silent --ignore-scripts --no-save --prefix bin axe-core@$(AXE_VERSION); fi

accept:
	@test -n "$(ONEPLAN_TEST_XMLRPC)" || { echo "Set ONEPLAN_TEST_XMLRPC to a disposable oned; see docs/testing.md." >&2; exit 1; }
	@mkdir -p bin
	@echo "Running the scenarios against ONEPLAN_TEST_XMLRPC; the log is bin/accept.log."
	@go test ./cmd/onetui -run '^TestAcceptance$$' -count 1 -parallel 4 -timeout 60m -v > bin/accept.log 2>&1; status=$$?; \
	grep -E '^ *(--- FAIL|FAIL|panic|main_test.go)' bin/accept.log; \
	for role in admin user admin-through-server user-through-server; do \
		count() { grep -c "^ *--- $$1: TestAcceptance/$$role/" bin/accept.log; }; \
		echo "As $$role: $$(count PASS) scenarios passed, $$(count FAIL) failed, $$(count SKIP) are not for this role or release."; \
	done; \
	exit $$status

accept-guests:
	@test -n "$(ONEPLAN_TEST_XMLRPC)" -a -n "$(ONEPLAN_TEST_GUEST_TEMPLATE)" || \
		{ echo "Set ONEPLAN_TEST_XMLRPC and ONEPLAN_TEST_GUEST_TEMPLATE for a disposable cloud; see docs/testing.md." >&2; exit 1; }
	go test ./cmd/onetui -run '^TestGuests' -count 1 -timeout 60m -v

HISTORIES_FOR ?= 30m

histories:
	@test -n "$(ONEPLAN_TEST_XMLRPC)" || { echo "Set ONEPLAN_TEST_XMLRPC to a disposable oned; see docs/testing.md." >&2; exit 1; }
	cd test/histories && go test -run RealServer -count 1 -timeout 0 -histories.for $(HISTORIES_FOR)

load:
	ONEPLAN_TEST_LOAD=$${ONEPLAN_TEST_LOAD:-3m} go test -race ./cmd/onetui -run '^TestLoad$$' -count 1 -timeout 60m -v

bench: build
	go run ./tools/bench

lint: $(LINTER)
	go vet ./...
	go tool templ generate -check -path web/templates
	$(LINTER) run

$(LINTER):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)
	mv bin/golangci-lint $@
