namespace Troupe.Tests;

internal static class AccountTests
{
    public static void TheLobbyListsTheCharactersAndTakesASecondTry(Stage stage)
    {
        var server = new Server(stage);
        var login = new ClientOptions { GuestSecret = ClientOptions.NewGuestSecret() };
        TroupeClient first = stage.Connect(server.Address, login);
        Equal((ClientPhase.Lobby, (int?)0), (first.Phase, first.ReadStatus().Characters?.Count));
        Refused("disconnected", () => first.ReadSheet());
        Refused("not_found", () => stage.Await(first.JoinAsync("Cy")));
        Refused("name_invalid", () => stage.Await(first.JoinAsync("<b>", new())));

        // A join that is made on hearing of a refusal must not be given that refusal.
        Task? retried = null;
        first.StatusChanged += status => retried ??= status.Error != null ? first.JoinAsync("Cy", new() { Template = "orc" }) : null;
        Refused("not_found", () => stage.Await(first.JoinAsync("Cy")));
        stage.Await(retried!);
        stage.Do(first, "quit");

        RosterEntry listed = stage.Connect(server.Address, login).ReadStatus().Characters!.Single();
        Equal(("Cy", "orc"), (listed.Name, listed.Body));
    }

    public static void AnExpiredTokenIsReplacedAlsoAfterTheGameFailsToGetOne(Stage stage)
    {
        Server server = ServerWithTokens(stage);
        var login = new ClientOptions { Token = Sign(stage, seconds: 1), Name = "Ann", Create = new() };
        string fresh = Sign(stage);
        stage.Await(Task.Delay(2100));
        Refused("unauthorized", () => stage.Connect(server.Address, login));

        int calls = 0;
        login.RefreshToken = () => ++calls switch
        {
            1 => throw new IOException("at once"),
            2 => Task.FromException<string>(new IOException("later")),
            _ => Task.Run(() => fresh),
        };
        TroupeClient ann = stage.Client(server.Address, login);
        List<string> failures = [];
        ann.TokenRefreshFailed += error => failures.Add(error.Message);
        stage.Await(ann.Ready);
        Equal(("ann", 3), (ann.ReadStatus().Account, calls));
        Same(["at once", "later"], failures);
    }

    public static void AGuestIsLinkedWhileItPlaysAndDeletesACharacterFromTheLobby(Stage stage)
    {
        Server server = ServerWithTokens(stage);
        string token = Sign(stage);
        TroupeClient ann = stage.Player(server, "Ann");
        Refused("unauthorized", () => stage.Await(ann.LinkAsync("not.a.token")));
        stage.Await(ann.LinkAsync(token));
        stage.Do(ann, "emote dance");
        Equal("ann", ann.ReadStatus().Account);
        Refused("bad_request", () => stage.Await(ann.DeleteCharacterAsync("Ann")));
        stage.Do(ann, "quit");

        TroupeClient lobby = stage.Connect(server.Address, new() { Token = token });
        Equal(1, lobby.ReadStatus().Characters?.Count);
        Refused("not_found", () => stage.Await(lobby.DeleteCharacterAsync("Bob")));
        stage.Await(lobby.DeleteCharacterAsync("Ann"));
        Equal(0, lobby.ReadStatus().Characters?.Count);
    }

    private static Server ServerWithTokens(Stage stage)
    {
        File.WriteAllText($"{stage.Folder}/key", new string('k', 48));
        return new(stage, "--jwt-secret-file", "key");
    }

    private static string Sign(Stage stage, int seconds = 600) =>
        stage.Shell($"'{Stage.TroupeProgram}' token --account ann --seconds {seconds} --jwt-secret-file key");
}
