LINTER_VERSION := v2.15.0
LINTER := bin/golangci-lint-$(LINTER_VERSION)

# The scenarios mostly wait, so more of them run at once than there are cores.
PARALLEL := -parallel 8

.PHONY: build demo demo-web generate picture test accept bench lint

build:
	go build -o bin/ ./cmd/onetui ./cmd/oneweb

# Without a terminal there is no UI to open, so it applies a spec instead.
demo: build
	@if test -t 0 -a -t 1; then bin/onetui --demo; else bin/onetui apply --demo --auto-approve examples/demo.hcl; fi

demo-web: build
	bin/oneweb --demo --watch examples/watched

generate:
	go tool templ fmt web/templates
	go tool templ generate -path web/templates

picture:
	go run ./internal/picture docs

test:
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null || command -v google-chrome >/dev/null || \
		echo "There is no Chromium, so the dashboard's browser tests are skipped."
	ONEPLAN_TEST_XMLRPC= go test -race $(PARALLEL) ./...

accept:
	@test -n "$(ONEPLAN_TEST_XMLRPC)" || { echo "Set ONEPLAN_TEST_XMLRPC to a disposable oned; see docs/testing.md." >&2; exit 1; }
	@mkdir -p bin
	@echo "Running the scenarios against ONEPLAN_TEST_XMLRPC; the log is bin/accept.log."
	@go test ./cmd/onetui -run '^TestAcceptance$$' -count 1 -parallel 4 -timeout 60m -v > bin/accept.log 2>&1; status=$$?; \
	grep -E '^ *(--- |FAIL|panic|main_test.go)' bin/accept.log; \
	echo "$$(grep -c '^    --- PASS' bin/accept.log) scenarios passed, $$(grep -c '^    --- FAIL' bin/accept.log) failed."; \
	exit $$status

bench: build
	go run ./internal/bench

lint: $(LINTER)
	go vet ./...
	go tool templ generate -check -path web/templates
	$(LINTER) run

$(LINTER):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)
	mv bin/golangci-lint $@
