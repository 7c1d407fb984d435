package dev.millrace.replicate;

import dev.millrace.api.Article;
import dev.millrace.api.Subscription;
import java.util.List;

/** What one subscription is to keep in step: its settings, and its publication's enabled articles. */
public record Assignment(Subscription subscription, List<Article> articles) {}
