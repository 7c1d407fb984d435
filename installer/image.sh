# shellcheck shell=bash disable=SC2034,SC2154
# What the app image is made of on every system. The caller sets $root.

version=$(sed -n 's|^  <version>\(.*\)</version>|\1|p' "$root/pom.xml")

# jdk.charsets holds most of the code pages.
JLINK_OPTIONS=(--no-header-files --no-man-pages --generate-cds-archive --include-locales 'en,de,es,fr,it,nl,pl,pt,ru'
    --add-modules 'java.se,jdk.unsupported,jdk.charsets,jdk.net,jdk.management,jdk.httpserver,jdk.localedata,javafx.controls,javafx.fxml')

jpackage_options=(--name millrace --app-version "$version" --vendor Millrace --description "Sets up, watches and repairs replication"
    --main-jar millrace-app.jar --main-class dev.millrace.app.Main)
while read -r option; do
    jpackage_options+=(--java-options "$option")
done <"$root/installer/jvm.options"
