package dev.millrace.fuzz;

import dev.millrace.api.Engine;
import dev.millrace.api.StatementResult;
import dev.millrace.change.ProblemException;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestFolders;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Statements against a dictionary. None of them connects, so that a spoilt address is never used. */
final class StatementFuzz implements Subject {
    private static final List<String> SOUND = List.of(
            "SELECT TOP 10 NAME,PAY*2 AS owed FROM people WHERE ID>0 AND BORN<'2024-01-01' ORDER BY owed DESC,1",
            "SELECT COUNT(*) FROM [people] /* all */ LIMIT 5 -- few",
            "SELECT * FROM system.publications WHERE Name LIKE 'a%'",
            "BEGIN;INSERT INTO people(ID,NAME,PAY,BORN,NOTES) VALUES(3,'Cy',1.5e1,'2000-02-29','x'),(4,NULL,-1,NULL,'');COMMIT",
            "UPDATE people SET PAY=ROUND(PAY*1.05,2),BORN=BORN+1,NAME='it''s' WHERE ID=1",
            "DELETE FROM people WHERE ID=2",
            "EXEC sp_CreatePublication('more','comment',0)",
            "EXEC sp_CreateArticle('all','again','people','folk','ID;NAME','PAY>0')",
            "EXEC sp_CreatePublication('p');EXEC sp_CreateArticle('p','people','ID','PAY>0',1)",
            "EXEC sp_ModifyArticleProperty('all','people','RENAME_COLUMNS','NAME=who;PAY=what')",
            "EXEC sp_CreateSubscription('s','all','copy','u','p','q',1,'c',0)",
            "EXEC sp_CreateSubscription('s','all','copy');EXEC sp_ModifySubscriptionProperty('s','COMPARE_EVERY','12h')",
            "EXEC sp_AddTable('again','people.dbf','cp850')",
            "EXEC sp_ModifyTableProperty('people','PATH','people.dbf')",
            "EXEC sp_GetReplicationEntryDetails('ARTICLE','all::people')");
    private static final List<String> WORDS = List.of(
            "ID",
            "NAME",
            "NOTES",
            "BORN",
            "NULL",
            "TRUE",
            "*",
            ";",
            "people",
            "all",
            "_recno",
            "RULES",
            "BAD_DATE=NULL",
            "IDENTITY",
            "FILTER",
            "ENABLED",
            "ENCODING",
            "TARGET",
            "INCLUDE_COLUMNS",
            "99999999999999d",
            "::",
            "=",
            "{}");

    private final Samples shop;

    StatementFuzz() throws IOException {
        Path home = Files.createTempDirectory("statements");
        try (Rig rig = new Rig(home)) {
            TestTables people = rig.published("people", "ID N5, NAME C12, PAY N8.2, BORN D, NOTES M");
            people.append(1, "Ada", "10.50", "1815-12-10", "a memo");
            people.append(2);
        }
        shop = Samples.of(home.resolve("source"), "people.*|shop\\.(add|am)|.*catalog\\.json");
        TestFolders.delete(home);
    }

    @Override
    public void parse(Mutator mutator, Path folder) throws IOException {
        shop.writeTo(folder);
        try (Engine engine = Engine.open(folder.resolve("shop.add"))) {
            for (int left = 10; left > 0; left--) {
                engine.statements().execute(mutator.text(mutator.pick(SOUND), WORDS));
            }
            engine.statements().export();
            for (StatementResult result : engine.statements().execute(mutator.text(mutator.pick(SOUND), WORDS))) {
                if (result.problem() != null) {
                    throw new ProblemException(result.problem());
                }
            }
        }
    }
}
