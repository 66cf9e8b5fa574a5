# Written by 'rotom-build init', which replaces it when run again. Commit it with the tree.
#
# Builds the scripts and text with rotom-build. Without that program, or with
# 'make ROTOM_BUILD=', the tree's own rules stay in force.

ROTOM_BUILD ?= rotom-build

rotom_archives := {{archives}}
rotom_indexes  := {{indexes}}
rotom_flags     = {{flags}}

rotom_found := $(if $(ROTOM_BUILD),$(shell command -v "$(ROTOM_BUILD)" 2>/dev/null))
rotom_needed := $(wildcard {{needy_sources}})

ifneq ($(rotom_found)$(rotom_needed),)

# The tree's own rules for these files are left with no targets.
{{overrides}}

.SECONDEXPANSION:
.PHONY: rotom rotom-clean rotom-compare

# The '+' lends it make's job slots. Banks that the tree generates have to be there first.
rotom_generated = $(filter-out $(TRNAME_GMM),$(BUILT_GMMS))
rotom: export ROTOM_DONE := with $(rotom_flags)
rotom:
	$(if $(rotom_found),,$(error $(firstword $(rotom_needed)) needs rotom-build. {{install}}))
	$(if $(rotom_generated),+$(MAKE) tools && $(MAKE) $(rotom_generated))
	+@"$(ROTOM_BUILD)" $(rotom_flags)

$(rotom_archives) $(rotom_indexes): ;

# Make brings its makefiles up to date before it looks at any other file. Running the tool then
# lets every rule see the new outputs in this same run, however a depfile spells their paths.
rotom_letters := $(filter-out -%,$(firstword $(MAKEFLAGS)))
rotom_pretends := $(strip $(foreach letter,n q t,$(findstring $(letter),$(rotom_letters))))
rotom_cleans := $(filter clean% %clean tidy,$(MAKECMDGOALS))
rotom_idle_goals := tools patch_mwasmarm print-% compare% heartgold soulsilver diamond pearl
rotom_works := $(filter-out $(rotom_idle_goals),$(or $(MAKECMDGOALS),all))
ifneq ($(rotom_pretends)$(rotom_cleans),)
$(rotom_archives) $(rotom_indexes) files/msgdata/headers.done: | rotom
files/msgdata/msg/%.bin: | rotom ;
else ifneq ($(and $(rotom_works),$(subst <$(ROTOM_DONE)>,,<with $(rotom_flags)>)),)
rotom.mk: | rotom
export ROTOM_DONE := with $(rotom_flags)
endif

# COMPARE=1 still checks each script.
rotom-compare: check_scripts
check_scripts: | $(rotom_archives)
files/a/0/1/2: | rotom-compare

# Game code waits for the archives, but is compiled again only for the headers that it includes.
# NODEP builds record no includes, so there every archive still counts.
ifeq ($(NODEP),)
rotom_packed := $(filter %.narc,$(FILES_NEEDED_FOR_COMPILE))
FILES_NEEDED_FOR_COMPILE := $(filter-out %.narc,$(FILES_NEEDED_FOR_COMPILE))
files_for_compile: | $(rotom_packed)
rotom_archive_of = $(foreach archive,$(filter-out $(rotom_archives),$(rotom_packed)),$(if $(filter %/$(archive:.narc=.naix),$(abspath $1)),$(archive)))
ifneq ($(rotom_packed),)
%.naix: $$(call rotom_archive_of,$$@) ;
endif
endif

# A map's events are built again when the header with its script slots changes.
rotom_events := files/fielddata/eventdata/zone_event
rotom_event_headers := $(shell grep -sHoE '"header" *: *"[[:alnum:]_./-]+"' $(rotom_events)/*.json | \
	sed -nE 's,^([[:alnum:]_./-]+)\.json:.*"([^"]+)"$$,\1.bin:files/\2,p')
rotom_depend = $(eval $(word 1,$1): $(wildcard $(word 2,$1)))
$(foreach pair,$(rotom_event_headers),$(call rotom_depend,$(subst :, ,$(pair))))

clean-filesystem clean-fs clean-msg clean-scr-seq: rotom-clean
rotom-clean:
	$(if $(rotom_found),"$(ROTOM_BUILD)" clean --quiet $(if $(filter --family,$(rotom_flags)),--all-families))
	$(RM) $(rotom_archives) $(rotom_indexes)

endif
