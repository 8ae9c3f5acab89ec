using System;
using System.Collections.Generic;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Threading;
using System.Threading.Tasks;

namespace Troupe;

/// <summary>How to log in. It needs either <see cref="GuestSecret"/> or <see cref="Token"/>.</summary>
public sealed class ClientOptions
{
    /// <summary>16 to 256 bytes. Whoever has it has the account.</summary>
    public string? GuestSecret { get; set; }
    /// <summary>A JWT from the studio's own login.</summary>
    public string? Token { get; set; }
    /// <summary>Gets a new token when the server finds the last one expired. If it fails, the next attempt calls it again.</summary>
    public Func<Task<string>>? RefreshToken { get; set; }
    /// <summary>Without one the client waits in the lobby for <see cref="TroupeClient.JoinAsync"/>.</summary>
    public string? Name { get; set; }
    /// <summary>Without it, a name that is free gives "not_found".</summary>
    public Creation? Create { get; set; }
    /// <summary>How long to try to get back after a drop. 5 minutes by default; zero never tries, and the most is 24 days.</summary>
    public TimeSpan? RetryFor { get; set; }
    /// <summary>Content from an earlier run, which spares the download if the server has the same.</summary>
    public TroupeContent? CachedContent { get; set; }
    /// <summary>With tls://, trusts exactly this certificate in place of the system's authorities.</summary>
    public X509Certificate? PinnedCertificate { get; set; }
    /// <summary>Whether frames and inputs go by UDP where that gets through. On by default.</summary>
    public bool Datagrams { get; set; } = true;

    /// <summary>A secret for a new guest account. Keep it: it is the only way back to the characters.</summary>
    public static string NewGuestSecret()
    {
        byte[] secret = new byte[24];
        using var random = RandomNumberGenerator.Create();
        random.GetBytes(secret);
        return Convert.ToBase64String(secret);
    }

    internal JsonData ToJson()
    {
        var json = new JsonData { ["refreshes_token"] = RefreshToken != null, ["follows_redirects"] = true, ["datagrams"] = Datagrams };
        if (GuestSecret != null) json["guest_secret"] = GuestSecret;
        if (Token != null) json["token"] = Token;
        if (Name != null) json["name"] = Name;
        if (Create != null) json["create"] = Create.ToJson();
        if (RetryFor is TimeSpan limit)
        {
            json["retry_for_ms"] = limit == Timeout.InfiniteTimeSpan ? int.MaxValue : (long)Math.Min(limit.TotalMilliseconds, int.MaxValue);
        }
        return json;
    }
}

/// <summary>How to make a character whose name is free. What is left unset comes from the template.</summary>
public sealed class Creation
{
    /// <summary>The content names the default.</summary>
    public string? Template { get; set; }
    public IDictionary<string, double> Stats { get; } = new Dictionary<string, double>();
    public IDictionary<string, double> Skills { get; } = new Dictionary<string, double>();
    public IDictionary<string, string> Looks { get; } = new Dictionary<string, string>();
    public IDictionary<string, Rgb> Colors { get; } = new Dictionary<string, Rgb>();
    public double? Scale { get; set; }
    public long? Seed { get; set; }

    internal JsonData ToJson()
    {
        var json = new JsonData
        {
            ["stats"] = MapOf(Stats, amount => amount),
            ["skills"] = MapOf(Skills, amount => amount),
            ["looks"] = MapOf(Looks, option => option),
            ["colors"] = MapOf(Colors, color => JsonData.ListOf(color.R, color.G, color.B)),
        };
        if (Template != null) json["template"] = Template;
        if (Scale is double scale) json["scale"] = scale;
        if (Seed is long seed) json["seed"] = seed;
        return json;
    }

    private static JsonData MapOf<T>(IDictionary<string, T> entries, Func<T, JsonData> convert)
    {
        var json = new JsonData();
        foreach ((string key, T value) in entries) json[key] = convert(value);
        return json;
    }
}
