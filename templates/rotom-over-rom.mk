# Written by 'rotom-build init', which replaces it when run again. Commit it with the tree.
#
# Builds the scripts and text with rotom-build. Without that program, or with
# 'make ROTOM_BUILD=', the tree's own rules stay in force.

ROTOM_BUILD ?= rotom-build

rotom_found := $(if $(ROTOM_BUILD),$(shell command -v "$(ROTOM_BUILD)" 2>/dev/null))
rotom_needed := $(wildcard {{needy_sources}})
rotom_hooked := $(rotom_found)$(rotom_needed)

ifneq ($(rotom_hooked),)
rotom_default_goal := $(.DEFAULT_GOAL)

# The tree's own rules for these archives are left with no targets. Only the step that installs them
# still knows their names.
{{overrides}}

# That step puts each built archive in place of the ROM's, so a script that you delete would live on
# there. The ROM's archive ($1) is therefore copied ($2) whenever it is not one that was built here ($3).
rotom_set_aside = if ! grep -sqxF "$$(cksum < $1)" $2.built || ! test -f $2; then \
	mkdir -p $(dir $2) && cp $1 $2.new && mv $2.new $2; fi
rotom_note_built = grep -sqxF "$$(cksum < $3)" $2.built || cksum < $3 >> $2.built

# The '+' lends it make's job slots.
.PHONY: rotom
{{installer}}: rotom
rotom:
	$(if $(rotom_found),,$(error $(firstword $(rotom_needed)) needs rotom-build. {{install}}))
{{before}}	+@"$(ROTOM_BUILD)" {{flags}}
{{after}}
.DEFAULT_GOAL := $(rotom_default_goal)
endif
