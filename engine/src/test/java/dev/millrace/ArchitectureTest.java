package dev.millrace;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.millrace.api.Engine;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final List<List<String>> LAYERS_FROM_THE_TOP = List.of(
            List.of("runtime"),
            List.of("connector"),
            List.of(
                    "flashback",
                    "hold",
                    "keepextra",
                    "schema",
                    "twoway",
                    "conflict",
                    "extension",
                    "decision",
                    "ring",
                    "sync",
                    "apply",
                    "events",
                    "net"),
            List.of("spi", "state"),
            List.of("queue", "replq", "catalog"),
            List.of("xbase"),
            List.of("disk"),
            List.of("types"),
            List.of("json"),
            List.of("api"),
            List.of("change"));
    private static final JavaClasses ENGINE = new ClassFileImporter()
            .importUrl(Engine.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void eachLayerUsesOnlyThoseBelowIt() {
        List<String> above = new ArrayList<>();
        for (List<String> layer : LAYERS_FROM_THE_TOP) {
            for (String part : layer) {
                String[] forbidden =
                        above.stream().map(ArchitectureTest::packagesOf).toArray(String[]::new);
                noClasses()
                        .that()
                        .resideInAPackage(packagesOf(part))
                        .should()
                        .dependOnClassesThat()
                        .resideInAnyPackage(forbidden)
                        .allowEmptyShould(true)
                        .check(ENGINE);
            }
            above.addAll(layer);
        }
        classes()
                .should()
                .resideInAnyPackage(
                        above.stream().map(ArchitectureTest::packagesOf).toArray(String[]::new))
                .check(ENGINE);
    }

    @Test
    void noTwoPackagesFormACycle() {
        slices().matching("dev.millrace.(**)").should().beFreeOfCycles().check(ENGINE);
    }

    @Test
    void theCoreKnowsNoFeature() {
        noClasses()
                .that()
                .resideInAnyPackage(packagesOf("apply"), packagesOf("sync"))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(Stream.of(
                                "flashback",
                                "hold",
                                "keepextra",
                                "conflict",
                                "twoway",
                                "extension",
                                "decision",
                                "ring",
                                "schema",
                                "replq")
                        .map(ArchitectureTest::packagesOf)
                        .toArray(String[]::new))
                .check(ENGINE);
    }

    @Test
    void onlyTheRegistryNamesAConnector() {
        noClasses()
                .that()
                .resideOutsideOfPackages(packagesOf("connector"), packagesOf("runtime.registry"))
                // The receiver is a server of its own, and no source or target.
                .and()
                .haveNameNotMatching(".*LocalReceiver.*")
                .should()
                .dependOnClassesThat()
                .resideInAPackage(packagesOf("connector.*"))
                .check(ENGINE);
    }

    @Test
    void noClassNameIsUsedTwice() {
        assertThat(files().map(JavaClass::getSimpleName).filter(name -> !name.equals("package-info")))
                .doesNotHaveDuplicates();
    }

    @Test
    void noInternalPackageHasMoreThan25Files() {
        Map<String, Long> counts = files().collect(groupingBy(JavaClass::getPackageName, counting()));
        counts.keySet().removeAll(List.of("dev.millrace.api", "dev.millrace.change"));
        assertThat(counts)
                .allSatisfy((name, count) -> assertThat(count).as(name).isLessThanOrEqualTo(25));
    }

    @Test
    void thePublicPackagesShowNoLibrary() {
        noClasses()
                .that()
                .resideInAnyPackage(packagesOf("api"), packagesOf("change"))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("com.fasterxml..")
                .check(ENGINE);
    }

    @Test
    void noConnectorUsesAnother() {
        slices().matching("dev.millrace.connector.(*)..")
                .should()
                .notDependOnEachOther()
                .check(ENGINE);
    }

    @Test
    void everyPackageIsCheckedForNulls() {
        assertThat(ENGINE)
                .allSatisfy(type -> assertThat(type.getPackage().isAnnotatedWith(NullMarked.class))
                        .as(type.getPackageName())
                        .isTrue());
    }

    private static Stream<JavaClass> files() {
        return ENGINE.stream().filter(JavaClass::isTopLevelClass);
    }

    private static String packagesOf(String part) {
        return "dev.millrace." + part + "..";
    }
}
