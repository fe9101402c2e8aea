# make install PREFIX=DIR   builds the libraries, and installs them with the header and lattisign.pc.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
CARGO ?= cargo
CARGO_TARGET_DIR ?= $(CURDIR)/../../target
export CARGO_TARGET_DIR

BUILT := $(CARGO_TARGET_DIR)/release/liblattisign_c
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' ../../Cargo.toml)

ifeq ($(shell uname -s),Darwin)
SHARED := dylib
VERSIONED := liblattisign.0.dylib
else
SHARED := so
VERSIONED := liblattisign.so.0
endif

.PHONY: all install

all:
	$(CARGO) build --locked --release --package lattisign-c

# Under sudo there may be no cargo. Then run `make` first.
install: $(if $(shell command -v $(CARGO)),all)
	install -d "$(DESTDIR)$(PREFIX)/include" "$(DESTDIR)$(LIBDIR)/pkgconfig"
	install -m 644 include/lattisign.h "$(DESTDIR)$(PREFIX)/include"
	install -m 644 "$(BUILT).a" "$(DESTDIR)$(LIBDIR)/liblattisign.a"
	install -m 755 "$(BUILT).$(SHARED)" "$(DESTDIR)$(LIBDIR)/$(VERSIONED)"
	ln -sf $(VERSIONED) "$(DESTDIR)$(LIBDIR)/liblattisign.$(SHARED)"
	printf '%s\n' "prefix=$(PREFIX)" "libdir=$(LIBDIR)" "version=$(VERSION)" | cat - lattisign.pc.in \
		>"$(DESTDIR)$(LIBDIR)/pkgconfig/lattisign.pc"
