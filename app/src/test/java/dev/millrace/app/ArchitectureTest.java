package dev.millrace.app;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses APP = new ClassFileImporter()
            .importUrl(Main.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void theAppKnowsTheEngineOnlyByItsApi() {
        noClasses()
                .should()
                .dependOnClassesThat(resideInAPackage("dev.millrace..")
                        .and(resideOutsideOfPackages("dev.millrace.app..", "dev.millrace.api", "dev.millrace.change")))
                .check(APP);
    }

    @Test
    void theCommandLineNeedsNoJavaFx() {
        noClasses()
                .that()
                .resideInAPackage("..app.cli..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("javafx..")
                .check(APP);
    }

    @Test
    void aViewModelHoldsNoControl() {
        noClasses()
                .that()
                .haveSimpleNameEndingWith("ViewModel")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("javafx.scene..")
                .check(APP);
    }

    @Test
    void everyPackageIsCheckedForNulls() {
        assertThat(APP)
                .allSatisfy(type -> assertThat(type.getPackage().isAnnotatedWith(NullMarked.class))
                        .as(type.getPackageName())
                        .isTrue());
    }
}
