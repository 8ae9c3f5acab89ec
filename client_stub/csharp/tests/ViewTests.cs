using System.Text.RegularExpressions;

namespace Troupe.Tests;

/// <summary>Holds the typed views to the library's JSON.</summary>
internal static class ViewTests
{
    public static void TheConformanceVectorsAgree(Stage stage)
    {
        int count = CheckTheVectors(new Likeness(), stage.Player(new Server(stage), "Ann"));
        Console.WriteLine($"        {count} vectors");
        True(count >= 36);
    }

    public static void EveryViewHasATypedRead(Stage stage)
    {
        TroupeClient ann = stage.Player(new Server(stage), "Ann");
        string listed = Regex.Match(Throws<TroupeException>(() => ann.Read("nothing")).Message, @"views (.*)\.").Groups[1].Value;
        string[] views = Regex.Split(listed.Replace("scene", "characters"), ", | and ");
        True(views.Length >= 12, listed);
        Same([], views.Select(view => "Read" + Likeness.Pascal(view)).Except(typeof(TroupeClient).GetMethods().Select(method => method.Name)));
    }

    public static void EveryFieldHasAPropertyAndEveryPropertyAField(Stage stage)
    {
        var likeness = new Likeness();
        VisitTheVillage(stage, likeness);
        VisitTheKeep(stage, likeness);
        VisitSaltmarsh(stage, likeness);
        VisitACluster(stage, likeness);
        IEnumerable<Type> views = typeof(View).Assembly.GetTypes().Where(type => type.IsSubclassOf(typeof(View)));
        Same([], likeness.Unseen([.. views, typeof(Character), typeof(UpperLayer)]));
    }

    private static int CheckTheVectors(Likeness likeness, TroupeClient client)
    {
        using TroupeContent content = client.ReadContent();
        JsonData[] vectors = Directory.GetFiles($"{Stage.Repository}/tests/vectors", "*.json")
            .SelectMany(file => JsonData.Parse(File.ReadAllText(file)).AsList()).ToArray();
        foreach (JsonData vector in vectors)
        {
            Look look = content.Derive(vector["state"], vector["tick"].AsWhole());
            likeness.Check(look.Appearance, vector["appearance"], $"{vector["about"]}: appearance");
            likeness.Check(look.Activity, vector["activity"], $"{vector["about"]}: activity");
        }
        return vectors.Length;
    }

    private static void VisitTheVillage(Stage stage, Likeness likeness)
    {
        var server = new Server(stage);
        TroupeClient ann = Watched(stage, likeness, server, "Ann"), orc = Watched(stage, likeness, server, "Grok", "orc");
        CheckTheVectors(likeness, ann);
        likeness.Check(stage.Do(ann, "equip robe", "drop log 3", "equip hatchet"));
        CheckAll(likeness, ann, orc);
        server.Transact("""{"op": "teleport", "character": "Ann", "position": [4, 0, 2]}""");
        stage.Do(ann, "sit bench_1");
        stage.Until(() => ann.Drawn("Ann").Seat != null);
        CheckAll(likeness, ann);
        Vec3 crate = ann.ReadThings().Single(thing => thing.Key == "crate").Position;
        stage.Do(ann, "unsit");
        server.Transact($$"""{"op": "teleport", "character": "Ann", "position": {{JsonData.ListOf(crate.X, crate.Y, crate.Z)}}}""");
        stage.Do(ann, "lift crate");
        stage.Until(() => ann.Drawn("Ann").Carrying != null);
        CheckAll(likeness, ann);

        likeness.Check(stage.Connect(server.Address, new() { GuestSecret = Stage.Login("Ann").GuestSecret }).ReadStatus());
        server.Kill();
        stage.Until(() => ann.Phase == ClientPhase.Offline);
    }

    private static void VisitACluster(Stage stage, Likeness likeness)
    {
        var database = new Postgres(stage);
        Server.Node(stage, database, "village");
        TroupeClient redirected = stage.Player(Server.Node(stage, database, "arena"), "Ann");
        stage.Until(() => redirected.ReadStatus().Datagrams);
        likeness.Check(redirected.ReadStatus());
    }

    private static void VisitTheKeep(Stage stage, Likeness likeness)
    {
        Server server = Server.Keep(stage);
        TroupeClient ann = Watched(stage, likeness, server, "Ann", "knight"), bob = Watched(stage, likeness, server, "Bob", "mage");
        stage.Until(() => ann.Sees("Bob") && bob.Sees("Ann"));
        server.Transact(
            """{"op": "apply_effect", "character": "Bob", "effect": "lesser_ward", "seconds": 600}""",
            """{"op": "apply_effect", "character": "Bob", "effect": "greater_ward", "seconds": 600}""");
        stage.Do(ann, "equip keep_sword", "equip keep_helm", "open coffer", "put ruby coffer 1", "trade Bob");
        stage.Do(bob, "equip troll_ring", "trade Ann", "offer 5 gold");
        CheckAll(likeness, ann, bob);
        stage.Do(bob, "cancel");
        bob.SetControls(180, Gait.Walk, speed: 0.5);
        stage.Until(() => ann.Drawn("Bob").Speed > 0);
        stage.Do(bob, "cast slow_bolt Ann");
        stage.Until(() => ann.Drawn("Bob").Upper != null);
        CheckAll(likeness, ann);
        stage.Do(ann, "perform boast");
        stage.Until(() => ann.Drawn("Ann") is { Length: not null } row && row.Vitals[0].Percent < 100);

        string helm = ann.ReadSheet().Items.Single(item => item.Key == "keep_helm").Id;
        server.Transact(
            """{"op": "remove_tag", "character": "Bob", "tag": "mage"}""",
            """{"op": "grant", "character": "Ann", "item": "relic"}""",
            """{"op": "grant", "character": "Ann", "item": "robe", "dye": [10, 20, 30], "condition": "worn", "as": "robe"}""",
            """{"op": "equip", "character": "Ann", "id": "$robe"}""",
            $$"""{"op": "edit_item", "id": "{{helm}}", "looks_like": "none"}""");
        stage.Until(() => bob.ReadSheet().Items.Any(item => item.Dormant) && ann.ReadLook().Appearance.Regions["body"]?.Item == "robe");
        CheckAll(likeness, ann, bob, Watched(stage, likeness, server, "Cy", "round6"));

        server.Kill();
        File.Delete($"{stage.Folder}/keep/rare.toml");
        server.Start();
        stage.Until(() => ann.ReadSheet().Items.Any(item => item.Inert));
        CheckAll(likeness, ann);
    }

    private static void VisitSaltmarsh(Stage stage, Likeness likeness)
    {
        Server server = Server.Saltmarsh(stage);
        TroupeClient ann = Watched(stage, likeness, server, "Ann");
        stage.Player(server, "Bob");
        likeness.Check(stage.Do(ann, """call say {"text": "Hello"}""", """call inspect {"who": "Bob"}"""));
        server.Transact("""{"op": "teleport", "character": "Ann", "position": [4, 0, -2]}""");
        stage.Do(ann, "ride Horse");
        stage.Until(() => ann.Drawn("Ann").Mount != null);
        CheckAll(likeness, ann);
    }

    private static TroupeClient Watched(Stage stage, Likeness likeness, Server server, string name, string? template = null)
    {
        TroupeClient client = stage.Client(server.Address, Stage.Login(name, template));
        client.StatusChanged += likeness.Check;
        client.ZoneChanged += likeness.Check;
        client.ViewChanged += likeness.Check;
        client.Acted += likeness.Check;
        client.Noticed += likeness.Check;
        stage.Await(client.Ready);
        return client;
    }

    private static void CheckAll(Likeness likeness, params TroupeClient[] clients)
    {
        foreach (TroupeClient client in clients)
        {
            likeness.Check(client.ReadCharacters(), client.Read("scene"), "scene");
            Catalog catalog = client.ReadCatalog();
            List<View?> views = [catalog, client.ReadStatus(), client.ReadSheet(), client.ReadOffers(), client.ReadChest()];
            views.AddRange([.. client.ReadThings(), .. client.ReadHelp()]);
            views.AddRange(catalog.Zones.Select(zone => client.ReadZone(zone.Key)));
            views.AddRange(client.ReadCharacters().Select(row => client.ReadLook(row.Entity)));
            foreach (View view in views.OfType<View>()) likeness.Check(view);
        }
    }
}
