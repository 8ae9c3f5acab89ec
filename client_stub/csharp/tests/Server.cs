using System.Diagnostics;
using System.Globalization;
using System.Net.Http;
using System.Text.RegularExpressions;

namespace Troupe.Tests;

/// <summary>A real server on loopback, which ends with its test.</summary>
internal sealed class Server : IDisposable
{
    private readonly string host;
    private readonly Stage stage;
    private readonly string[] flags;
    private Process? process;
    private string adminUrl = "";

    public Server(Stage stage, params string[] flags) : this("127.0.0.1", stage, flags) { }

    private Server(string host, Stage stage, string[] flags)
    {
        (this.host, this.stage, this.flags) = (host, stage, flags);
        stage.Own(this);
        Start();
    }

    public int Port { get; private set; }
    public string Address => $"{host}:{Port}";

    /// <summary>On the built-in pack with keep.toml, which uses every rule of protocol version 2.</summary>
    public static Server Keep(Stage stage, params string[] flags)
    {
        stage.Shell($"""
            '{Stage.TroupeProgram}' init keep
            cp '{Stage.Repository}'/tests/support/village/keep.toml '{Stage.Repository}'/client_stub/csharp/tests/rare.toml keep
            """);
        return new(stage, ["--content", "keep", .. flags]);
    }

    public static Server Saltmarsh(Stage stage)
    {
        stage.Shell($"'{Stage.TroupeProgram}' init saltmarsh --example saltmarsh");
        return new(stage, "--content", "saltmarsh");
    }

    /// <summary>One of several on a database. It returns once the node runs that zone.</summary>
    public static Server Node(Stage stage, Postgres database, string zone, string host = "127.0.0.1", params string[] flags)
    {
        var server = new Server(host, stage, ["--database", database.Url, "--node", zone, "--zones", zone, .. flags]);
        stage.Until(() => server.Ask("/v1/nodes")["nodes"].AsList().Any(node => node.Text("name") == zone && node.Texts("zones").Contains(zone)));
        return server;
    }

    private string Data { get; } = Path.GetRandomFileName();

    /// <summary>After the first time, on the same port and data.</summary>
    public void Start()
    {
        process = stage.Start(
            Stage.TroupeProgram, ["serve", "--data", Data, "--listen", Address, "--admin", "127.0.0.1:0", "--log-level", "error", .. flags]);
        adminUrl = Printed(@"admin API on (http:\S+)");
        Port = int.Parse(Printed(@"listening on \S*127\.0\.0\.\d:(\d+)"), CultureInfo.InvariantCulture);
    }

    /// <summary>Through the HTTP API. It must succeed.</summary>
    public void Transact(params string[] operations) =>
        Ask("/v1/transactions", $$"""{"reason": "a test", "ops": [{{string.Join(",", operations)}}]}""");

    private JsonData Ask(string path, string? json = null)
    {
        using var http = new HttpClient(new HttpClientHandler { UseProxy = false });
        http.DefaultRequestHeaders.Add("Authorization", $"Bearer {File.ReadAllText($"{stage.Folder}/{Data}/admin.token").Trim()}");
        http.DefaultRequestHeaders.Add("Idempotency-Key", Guid.NewGuid().ToString());
        using var body = new StringContent(json ?? "");
        using HttpResponseMessage response = stage.Await(json == null ? http.GetAsync(adminUrl + path) : http.PostAsync(adminUrl + path, body));
        string answer = response.Content.ReadAsStringAsync().Result;
        True(response.IsSuccessStatusCode, answer);
        return JsonData.Parse(answer);
    }

    public void Kill()
    {
        if (process is { HasExited: false }) process.Kill();
        process?.WaitForExit();
        process?.Dispose();
        process = null;
    }

    public void Dispose() => Kill();

    private string Printed(string pattern)
    {
        while (stage.Await(process!.StandardOutput.ReadLineAsync()) is string line)
        {
            if (Regex.Match(line, pattern) is { Success: true } found) return found.Groups[1].Value;
        }
        throw new TestFailure("The server has ended.");
    }
}
